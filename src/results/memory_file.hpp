// HDF5 files that live in memory, so that what reaches the disk is always a whole one.
#pragma once

#include "store/hdf5.hpp"

namespace octopir::h5 {

Handle create_in_memory();

/// A copy of `image`, to read.
Handle open_in_memory(ByteView image);

Bytes image_of(hid_t file);

bool has_link(hid_t group, const std::string& name);
std::vector<std::string> links_in(hid_t group);

/// Copies all the attributes and members of one group that another lacks.
void copy_missing(hid_t from, hid_t to);

/// An integer or boolean attribute; 0 if there is none.
u64 number_in(hid_t object, const char* name);

/// Empty if there is no such attribute.
std::string text_in(hid_t object, const char* name);

/// A dataset of any numbers, which has at least one.
std::vector<double> values_in(hid_t group, const char* name);

}  // namespace octopir::h5
