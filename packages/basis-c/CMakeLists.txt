cmake_minimum_required(VERSION 3.18)

file(STRINGS src/api/version.h version_line REGEX "define BASIS_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(basis VERSION ${version} LANGUAGES C)

option(BASIS_WERROR "Treat compiler warnings as errors" OFF)
option(BASIS_TESTS "Build the tests" ON)
set(BASIS_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-enum-float-conversion>
                    $<$<BOOL:${BASIS_WERROR}>:-Werror>)
if(BASIS_SANITIZE)
  add_compile_options(-fsanitize=${BASIS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${BASIS_SANITIZE})
  add_compile_definitions(BASIS_SANITIZED)
endif()

find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(basis_objects OBJECT ${sources})
target_include_directories(basis_objects PUBLIC include src)
target_compile_definitions(basis_objects PRIVATE BASIS_BUILD_SHARED)
target_link_libraries(basis_objects PUBLIC Threads::Threads m)

add_library(basis SHARED $<TARGET_OBJECTS:basis_objects>)
target_include_directories(basis PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(basis PRIVATE Threads::Threads m)
set_target_properties(basis PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/basis)
write_basic_package_version_file(basisConfigVersion.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH includes_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(basis.pc.in basis.pc @ONLY)
install(TARGETS basis EXPORT basis INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT basis NAMESPACE basis:: FILE basisConfig.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/basisConfigVersion.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/basis.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(BASIS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
