add_executable(file-scenarios
  changes.c descriptions.c identity.c limits.c locks.c mappings.c namespaces.c news.c numbers.c
  own_calls.c page.c paths.c races.c special_files.c stores.c threads.c truncation.c view.c)
target_link_libraries(file-scenarios PRIVATE test_support)
