client_layer(base)
