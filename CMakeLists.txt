cmake_minimum_required(VERSION 3.18)
project(kpl VERSION 0.1.0 LANGUAGES C DESCRIPTION "Kokkos's programming model with no C++ build")

option(KPL_SPECS "Build the programs and libraries that the specs need" ON)
option(KPL_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(KPL_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Assertions are part of every build. None is on the path of a kernel's items.
foreach(type RELEASE RELWITHDEBINFO MINSIZEREL)
  string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_${type} "${CMAKE_C_FLAGS_${type}}")
endforeach()
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-fno-plt -Wall -Wextra $<$<BOOL:${KPL_WERROR}>:-Werror>)
if(KPL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# The older kind of search path also serves the needs of the libraries that the tarball brings.
add_link_options(LINKER:--disable-new-dtags)

include(GNUInstallDirs)
include(cmake/Embed.cmake)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS jit/kernels/*.h)
kpl_embed("${PROJECT_BINARY_DIR}/kernel_files.c" kernel_files "${PROJECT_SOURCE_DIR}/jit/kernels" ${kernel_files})

# The engine as objects, so that tests of its inner parts can link to them.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS base/*.c backends/*.c jit/*.c src/*.c)
add_library(kpl_objects OBJECT ${engine_sources} "${PROJECT_BINARY_DIR}/kernel_files.c")
target_include_directories(kpl_objects PUBLIC . src/include PRIVATE "${XXHASH_INCLUDE_DIR}")
target_compile_definitions(kpl_objects PRIVATE KPL_VERSION_STRING="${PROJECT_VERSION}")
target_link_libraries(kpl_objects PUBLIC OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS} m)
# Kernels call these files' functions, so every kind of build optimises them as kernels are, and keeps their bits.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_property(SOURCE jit/prebuilt/variants.c jit/prebuilt/avx512.c PROPERTY COMPILE_OPTIONS -O3 -mavx2 -mfma
               -mprefer-vector-width=512 -fno-fast-math -ffp-contract=off -fno-trapping-math -fno-sanitize=all)
  set_property(SOURCE jit/prebuilt/avx512.c APPEND PROPERTY COMPILE_OPTIONS -mavx512f)
endif()

add_library(kpl SHARED)
add_library(kpl::kpl ALIAS kpl)
target_link_libraries(kpl PRIVATE kpl_objects)
target_include_directories(kpl INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include>")
set_target_properties(kpl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      PUBLIC_HEADER "src/include/kpl.h;src/include/kpl_macros.h")
# OpenMP's idle threads would crash if the library were unmapped under them.
target_link_options(kpl PRIVATE LINKER:-z,nodelete)

if(KPL_ROCK_HEADERS)
  include(cmake/Rock.cmake)
  return()
endif()
add_subdirectory(lua)
include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(KPL_SPECS)
  file(GLOB spec_lists CONFIGURE_DEPENDS spec/*/CMakeLists.txt)
  foreach(list IN LISTS spec_lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
  endforeach()
endif()
