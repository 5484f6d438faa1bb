cmake_minimum_required(VERSION 3.18)
project(basis_example LANGUAGES C)

find_package(basis REQUIRED)
add_executable(example example.c)
target_link_libraries(example basis::basis)
