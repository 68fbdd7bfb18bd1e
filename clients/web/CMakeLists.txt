# The C library without libcurl, as WebAssembly. build.sh runs this, with TOOLS from toolchain.sh.
cmake_minimum_required(VERSION 3.22)
project(octopir_web LANGUAGES C CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-fwasm-exceptions -msimd128 -Wno-unused-command-line-argument)
cmake_path(SET checkout NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

# The libraries that octopir looks for are made here, and its searches are given nothing to do.
set(openssl aes/aes_core asn1/a_utf8 cpuid ec/curve25519 evp/encode mem_clr modes/ctr128 sha/sha256
            sha/sha512)
list(TRANSFORM openssl REPLACE .+ ${TOOLS}/openssl/crypto/\\0.c)
add_library(crypto STATIC ${openssl} native/evp.c native/table_aes.c)
target_include_directories(crypto SYSTEM PUBLIC ${TOOLS}/openssl/include PRIVATE ${TOOLS}/openssl)
target_compile_definitions(crypto PRIVATE OPENSSL_AES_CONST_TIME)
add_library(OpenSSL::Crypto ALIAS crypto)

add_library(utf8proc STATIC ${TOOLS}/utf8proc/utf8proc.c)
set(utf8proc_INCLUDE_DIRS ${TOOLS}/utf8proc)
add_library(PkgConfig::utf8proc ALIAS utf8proc)

add_library(headers INTERFACE)
target_include_directories(headers SYSTEM INTERFACE ${TOOLS}/headers/include)
target_compile_definitions(headers INTERFACE FMT_HEADER_ONLY FMT_USE_LOCALE=0)
foreach(name fmt::fmt-header-only tomlplusplus::tomlplusplus Threads::Threads)
  add_library(${name} ALIAS headers)
endforeach()

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_BINARY_DIR}/found)
foreach(package fmt OpenSSL PkgConfig Threads tomlplusplus)
  file(CONFIGURE OUTPUT found/Find${package}.cmake CONTENT "")
endforeach()
function(pkg_check_modules)
endfunction()

set(OCTOPIR_CLIENT_ONLY ON)
add_subdirectory(${checkout} client EXCLUDE_FROM_ALL)

# native/ has its own ed25519.cpp, and a session needs neither files nor the operating system.
set(left_out cache ed25519 file log pages private_key temporary_file)
list(TRANSFORM left_out REPLACE .+ ${checkout}src/base/\\0.cpp)
set_source_files_properties(${left_out} TARGET_DIRECTORY octopir_base PROPERTIES HEADER_FILE_ONLY ON)

file(GLOB sources CONFIGURE_DEPENDS ../c/src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/client\\.cpp$")
add_executable(module ${sources} native/ed25519.cpp)
set_target_properties(module PROPERTIES OUTPUT_NAME octopir UNITY_BUILD ON)
target_include_directories(module PRIVATE ../c/include)
target_compile_definitions(module PRIVATE OCTOPIR_VERSION="")
target_compile_options(module PRIVATE -Os)
target_link_libraries(module PRIVATE octopir_client)

file(READ ../c/include/octopir.h header)
set_directory_properties(PROPERTIES CMAKE_CONFIGURE_DEPENDS ../c/include/octopir.h)
string(REGEX MATCHALL "octopir_[a-z_]+\\(" exports "${header}")
list(FILTER exports EXCLUDE REGEX "octopir_(client|get|version)")
list(TRANSFORM exports REPLACE "(.+)\\(" "_\\1")
list(JOIN exports , exports)
# From -O2, Emscripten would run Binaryen, and conda-forge's is too old for it.
target_link_options(module PRIVATE -O1 -fwasm-exceptions --no-entry -sMODULARIZE -sEXPORT_ES6
  -sENVIRONMENT=web,worker,node -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH
  -sSTACK_SIZE=1MB -sEXPORTED_FUNCTIONS=_malloc,_free,${exports}
  -sEXPORTED_RUNTIME_METHODS=HEAPU8,HEAPU32,UTF8ToString)
