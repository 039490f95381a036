# The simulated device: stand-ins for the CUDA and HIP libraries that run GPU source on the CPU. They land in
# sim/cuda and sim/hip under the build folder, where LD_LIBRARY_PATH selects them, and are never installed.

find_package(Threads REQUIRED)
set(sim_dir ${CMAKE_BINARY_DIR}/sim)

# Sanitisers and shadow stacks cannot follow a hand-written stack switch. Frame pointers tell where a lane waits.
function(sim_configure target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -O2 -Wall -Wextra -Werror -fno-omit-frame-pointer -fno-sanitize=all)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(${target} PRIVATE -fcf-protection=none)
  endif()
endfunction()

# Joins a vendor's device headers into the one string that its compiler puts before every source.
function(sim_prelude vendor)
  set(text "")
  foreach(name port.h common.hpp maths.hpp ${vendor}.hpp)
    file(READ device/${name} part)
    string(APPEND text "#line 1 \"<simulator>/${name}\"\n${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS device/${name})
  endforeach()
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT prelude_${vendor}.c CONTENT "const char sim_prelude[] = {${bytes}0};\n")
endfunction()

function(sim_library vendor name version)
  add_library(kpl-sim-${name} SHARED ${ARGN})
  sim_configure(kpl-sim-${name})
  set_target_properties(kpl-sim-${name} PROPERTIES PREFIX "lib" OUTPUT_NAME ${name} SUFFIX ".so.${version}"
                                                   LIBRARY_OUTPUT_DIRECTORY ${sim_dir}/${vendor})
  target_link_libraries(kpl-sim-${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
  target_link_options(kpl-sim-${name} PRIVATE LINKER:-z,nodelete)
  add_dependencies(kpl-sim kpl-sim-${name})
endfunction()

add_library(kpl-sim-core OBJECT state.c memory.c stream.c work.c module.c grid.c warp.c fibre.c)
add_library(kpl-sim-compiler OBJECT compiler.c)
sim_configure(kpl-sim-core)
sim_configure(kpl-sim-compiler)
sim_prelude(cuda)
sim_prelude(hip)

add_custom_target(kpl-sim)
sim_library(cuda cuda 1 cuda.c maths.c $<TARGET_OBJECTS:kpl-sim-core>)
sim_library(cuda nvrtc 13 nvrtc.c ${CMAKE_CURRENT_BINARY_DIR}/prelude_cuda.c $<TARGET_OBJECTS:kpl-sim-compiler>)
sim_library(hip amdhip64 6 hip.c maths.c $<TARGET_OBJECTS:kpl-sim-core>)
sim_library(hip hiprtc 6 hiprtc.c ${CMAKE_CURRENT_BINARY_DIR}/prelude_hip.c $<TARGET_OBJECTS:kpl-sim-compiler>)

# The FFT and BLAS libraries are other names for the drivers, whose streams they share.
target_compile_definitions(kpl-sim-amdhip64 PRIVATE SIM_HIP)
file(MAKE_DIRECTORY ${sim_dir}/cuda ${sim_dir}/hip)
file(CREATE_LINK libcuda.so.1 ${sim_dir}/cuda/libcufft.so.12 SYMBOLIC)
file(CREATE_LINK libcuda.so.1 ${sim_dir}/cuda/libcublas.so.13 SYMBOLIC)
file(CREATE_LINK libamdhip64.so.6 ${sim_dir}/hip/libhipfft.so.0 SYMBOLIC)
file(CREATE_LINK libamdhip64.so.6 ${sim_dir}/hip/libhipblas.so.2 SYMBOLIC)

add_executable(kpl-sim-selftest selftest.c)
sim_configure(kpl-sim-selftest)
target_include_directories(kpl-sim-selftest PRIVATE ../..)
target_compile_definitions(kpl-sim-selftest PRIVATE SIM_DIR="${sim_dir}")
target_link_libraries(kpl-sim-selftest PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(kpl-sim-selftest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${sim_dir})
add_dependencies(kpl-sim-selftest kpl-sim)
