layer(results json_headers octopir_study nlohmann_json::nlohmann_json)
optimise_lightly(octopir_results)

set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(
  octopir_version BYPRODUCTS ${version_source} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${version_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/version.cmake)
target_sources(octopir_results PRIVATE ${version_source})
add_dependencies(octopir_results octopir_version)
