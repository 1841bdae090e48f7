layer(expr USES value model)
