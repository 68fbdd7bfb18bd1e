client_layer(protocol)
optimise_lightly(octopir_protocol)
