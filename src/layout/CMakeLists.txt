client_layer(layout)
