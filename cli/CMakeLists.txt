find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(ferry
  main.cpp
  base/failure.cpp base/processes.cpp base/programs.cpp base/strings.cpp
  cc/cc.cpp cc/clang.cpp
  compare/compare.cpp compare/cpu.cpp compare/listeners.cpp compare/load_output.cpp
  compare/progress.cpp compare/server.cpp compare/statistics.cpp compare/trial.cpp
  compare/verdict.cpp
  doctor/checks.cpp doctor/doctor.cpp
  job/interruption.cpp job/job.cpp job/keeper.cpp
  live/runtime.cpp live/stat.cpp live/survey.cpp live/switch.cpp live/tree.cpp
  run/launch.cpp run/options.cpp run/preload.cpp)
set_target_properties(ferry PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin POSITION_INDEPENDENT_CODE ON)
target_include_directories(ferry PRIVATE .)
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
# Nothing here is hot: small code loads sooner, and the header libraries compile much faster.
target_compile_options(ferry PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Os -g1>)
# Static, so that `ferry run` does not pay for the loader twice, and is never preloaded into.
target_link_options(ferry PRIVATE -static-pie)
target_link_libraries(ferry PRIVATE
  ferry_control ferry_warnings
  Boost::headers CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
