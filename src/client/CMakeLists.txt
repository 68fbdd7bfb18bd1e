client_layer(session)
optimise_lightly(octopir_session)
