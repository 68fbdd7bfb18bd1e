layer(model standard_headers octopir_study)
optimise_lightly(octopir_model)
