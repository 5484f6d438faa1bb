# libFuzzer cuts a longer seed short, and the reader then refuses it before any member is used.
set(max_length 32768)

add_library(exercises OBJECT exercise_basis.c exercise_symbolic.c exercise_template.c)
target_link_libraries(exercises PUBLIC basis_internal)
target_compile_definitions(exercises PUBLIC MAX_LENGTH=${max_length})

add_executable(replay replay.c)
target_link_libraries(replay exercises)
file(GLOB inputs CONFIGURE_DEPENDS inputs/*)
add_test(NAME fuzz_inputs COMMAND replay ${inputs})

add_executable(fresh_inputs fresh_inputs.c)
target_link_libraries(fresh_inputs exercises)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/BAS4)
target_compile_definitions(fresh_inputs PRIVATE CORPUS="${CMAKE_CURRENT_BINARY_DIR}/corpus/BAS4")
add_test(NAME fuzz_fresh_inputs COMMAND fresh_inputs)
set_tests_properties(fuzz_fresh_inputs PROPERTIES FIXTURES_SETUP corpus)

if(BASIS_SANITIZE MATCHES fuzzer)
  set(BASIS_FUZZ_SECONDS 600 CACHE STRING "How long each fuzzer runs")
  add_custom_target(fuzzers)
  add_dependencies(fuzzers fresh_inputs)
  foreach(magic BAS1 BAS2 BAS3 BAS4 BAM1 SYM1 SYM2 SYM3 TMPL)
    add_executable(fuzz_${magic} target.c)
    target_compile_definitions(fuzz_${magic} PRIVATE MAGIC="${magic}")
    target_link_libraries(fuzz_${magic} exercises -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${magic})
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${magic})
    # No small file may take long, or much memory.
    add_test(NAME fuzzer.${magic}
             COMMAND fuzz_${magic} corpus/${magic} ${CMAKE_CURRENT_SOURCE_DIR}/inputs
                     -max_total_time=${BASIS_FUZZ_SECONDS} -max_len=${max_length} -timeout=5
                     -malloc_limit_mb=64 -use_value_profile=1 -print_final_stats=1
                     -artifact_prefix=${magic}-)
    set_tests_properties(fuzzer.${magic} PROPERTIES TIMEOUT 0 FIXTURES_REQUIRED corpus)
  endforeach()
endif()
