layer(mpi standard_headers MPI::MPI_CXX)
optimise_lightly(octopir_mpi)
