layer(layout standard_headers)
