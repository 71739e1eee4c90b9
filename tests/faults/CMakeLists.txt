# The benchmark's servers in other languages, each with work that leans on its runtime.
include(${PROJECT_SOURCE_DIR}/cmake/ForeignPrograms.cmake)
set(servers ${PROJECT_SOURCE_DIR}/bench/programs/runtimes)
add_custom_target(restless-servers ALL)

add_java_program(restless-servers restless.jar programs/Restless.java ${servers}/PageServer.java)
add_go_program(restless-servers restless-go 0 programs/restless.go ${servers}/page_server.go)
add_go_program(restless-servers restless-cgo 1
  programs/restless.go programs/restless_cgo.go ${servers}/page_server.go)
add_rust_program(restless-servers restless-rust programs/restless.rs ${servers}/page_server.rs)
