# An archive lets the tests reach what the shared library hides.
add_library(basis_internal STATIC $<TARGET_OBJECTS:basis_objects> support.c oracle.c
            sym_support.c table_support.c)
target_include_directories(basis_internal PUBLIC . ../include ../src)
target_link_libraries(basis_internal PUBLIC Threads::Threads m)

# Stands in for the plain C kernels, so that AVX-512's tile shapes run on any host.
add_library(wide_tiles OBJECT EXCLUDE_FROM_ALL wide_tiles_f64.c wide_tiles_f32.c)
target_include_directories(wide_tiles PRIVATE ../src)
target_compile_options(wide_tiles PRIVATE -O1 -Wno-psabi)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(instruction_sets neon scalar)
else()
  set(instruction_sets avx512 avx2 scalar)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
if(WIN32) # which has no control groups
  list(FILTER test_sources EXCLUDE REGEX test_cgroups)
endif()
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_library(${name}_object OBJECT ${source})
  target_link_libraries(${name}_object PUBLIC basis_internal)
  add_executable(${name} $<TARGET_OBJECTS:${name}_object>)
  target_link_libraries(${name} basis_internal)
  if(BASIS_SANITIZE) # too slow for every instruction set, which share their source anyway
    add_test(NAME ${name} COMMAND ${name})
    continue()
  endif()
  foreach(isa ${instruction_sets})
    add_test(NAME ${name}.${isa} COMMAND ${name})
    set_tests_properties(${name}.${isa} PROPERTIES ENVIRONMENT BASIS_ISA=${isa} SKIP_RETURN_CODE 77)
  endforeach()
  add_executable(${name}_wide $<TARGET_OBJECTS:${name}_object> $<TARGET_OBJECTS:wide_tiles>)
  target_link_libraries(${name}_wide basis_internal)
  add_test(NAME ${name}.wide_tiles COMMAND ${name}_wide)
  set_tests_properties(${name}.wide_tiles PROPERTIES ENVIRONMENT BASIS_ISA=scalar)
endforeach()

find_program(QEMU_X86_64 qemu-x86_64)
if(QEMU_X86_64 AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT BASIS_SANITIZE)
  foreach(cpu Nehalem SandyBridge Haswell Haswell,-xsave)
    add_test(NAME test_instruction_sets.${cpu}
             COMMAND ${QEMU_X86_64} -cpu ${cpu} $<TARGET_FILE:test_instruction_sets>)
  endforeach()
endif()

add_subdirectory(fuzz)
if(CMAKE_SYSTEM_NAME STREQUAL Linux) # for its linker's --wrap, and its mappings
  add_subdirectory(faults)
  add_subdirectory(sizes)
endif()
