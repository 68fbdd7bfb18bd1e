layer(layout standard_headers octopir_base)
