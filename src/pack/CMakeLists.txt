find_package(PkgConfig REQUIRED)
pkg_check_modules(text_input REQUIRED IMPORTED_TARGET GLOBAL libarchive libutf8proc zlib)
find_package(Iconv REQUIRED)
layer(pack json_headers octopir_store)
target_link_libraries(octopir_pack PRIVATE PkgConfig::text_input Iconv::Iconv
                                           nlohmann_json::nlohmann_json)
