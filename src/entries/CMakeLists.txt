layer(entries USES engine expr)
