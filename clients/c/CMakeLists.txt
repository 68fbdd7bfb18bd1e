# liboctopir.so: the client library and its transport, behind include/octopir.h.
include(CMakePackageConfigHelpers)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(octopir_c SHARED ${sources})
target_include_directories(octopir_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(octopir_c PRIVATE OCTOPIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(octopir_c PRIVATE octopir_transport octopir_client)
optimise_lightly(octopir_c)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(octopir_c PRIVATE LINKER:--version-script=${exports},--as-needed,-z,nodelete)
set_target_properties(octopir_c PROPERTIES
  OUTPUT_NAME octopir EXPORT_NAME octopir UNITY_BUILD ON LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A wheel holds no links, so there the file has its plain name.
if(SKBUILD)
  install(TARGETS octopir_c DESTINATION octopir_client COMPONENT wheel)
  return()
endif()
set_target_properties(octopir_c PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/octopir)
write_basic_package_version_file(octopir-config-version.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(octopir.pc.in octopir.pc @ONLY)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME client)
install(TARGETS octopir_c EXPORT octopir INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/octopir.h TYPE INCLUDE)
install(EXPORT octopir FILE octopir-config.cmake NAMESPACE octopir:: DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/octopir-config-version.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/octopir.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
