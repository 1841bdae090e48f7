layer(steps USES engine expr)
