find_package(HDF5 1.10.7 REQUIRED COMPONENTS C) # from which file locking can be turned off
layer(store standard_headers HDF5::HDF5)
if(HDF5_IS_PARALLEL) # its headers include mpi.h
  target_link_libraries(octopir_store PUBLIC MPI::MPI_CXX)
endif()
