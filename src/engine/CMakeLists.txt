layer(engine USES model formats db)
