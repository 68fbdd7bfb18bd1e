layer(mpi standard_headers octopir_base MPI::MPI_CXX)
optimise_lightly(octopir_mpi)
