"""ECMAScript and Java behind the interface that the simulation defines."""
