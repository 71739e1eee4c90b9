set(wanted_llvm LLVM ${FERRY_LLVM_VERSION}.1 CONFIG HINTS /usr/lib/llvm-${FERRY_LLVM_VERSION})
if(NOT FERRY_PLUGIN)
  return()
elseif(NOT FERRY_PLUGIN STREQUAL AUTO)
  find_package(${wanted_llvm} REQUIRED)
else()
  find_package(${wanted_llvm} QUIET)
  if(NOT LLVM_FOUND)
    message(WARNING "There is no LLVM ${FERRY_LLVM_VERSION}, so Ferry is built without the plugin "
      "for `ferry cc --cluster` and `--interrupts`. To have it, run `scripts/install-packages build`.")
    return()
  endif()
endif()

# LLVM itself comes from the program that loads the plugin.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ferry-plugin MODULE ${sources})
set_target_properties(ferry-plugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib CXX_VISIBILITY_PRESET hidden)
target_include_directories(ferry-plugin PRIVATE . ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(ferry-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(ferry-plugin PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and LLVM's headers compile much faster so.
target_compile_options(ferry-plugin PRIVATE -fno-exceptions $<$<NOT:$<CONFIG:Debug>>:-O1 -g1>)
target_link_libraries(ferry-plugin PRIVATE ferry_warnings)
target_precompile_headers(ferry-plugin PRIVATE
  <llvm/Analysis/LoopInfo.h> <llvm/Analysis/OptimizationRemarkEmitter.h> <llvm/Analysis/ValueTracking.h>
  <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)
