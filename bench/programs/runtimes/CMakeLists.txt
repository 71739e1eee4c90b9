# Servers in other languages. `make demo` does without them, and so without their compilers.
include(${PROJECT_SOURCE_DIR}/cmake/ForeignPrograms.cmake)
add_custom_target(runtime-servers ALL)

add_java_program(runtime-servers java-server.jar PageServer.java)
add_go_program(runtime-servers go-server 0 page_server.go)
add_go_program(runtime-servers cgo-server 1 page_server.go)
add_rust_program(runtime-servers rust-server page_server.rs)
add_static_program(runtime-servers static-echo-server ../echo_server.c)
