layer(engine standard_headers octopir_mpi octopir_servers octopir_store ${CMAKE_DL_LIBS})
optimise_lightly(octopir_engine)
