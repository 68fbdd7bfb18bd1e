find_package(CURL 7.78 REQUIRED) # from which "localhost" always means this machine
find_package(PkgConfig REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.71)
layer(net standard_headers)
target_link_libraries(octopir_net PRIVATE CURL::libcurl PkgConfig::microhttpd)
optimise_lightly(octopir_net)
