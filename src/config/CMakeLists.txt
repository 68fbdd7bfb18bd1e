client_layer(config)
optimise_lightly(octopir_config)

# Its headers alone: some systems' target would link a library too.
find_package(tomlplusplus REQUIRED)
target_include_directories(octopir_config SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
