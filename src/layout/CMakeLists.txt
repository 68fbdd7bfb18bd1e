client_layer(layout)
target_include_directories(octopir_layout SYSTEM PRIVATE ${utf8proc_INCLUDE_DIRS})
