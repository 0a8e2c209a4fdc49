"""Script nodes (4.12): the interface that a language implements, when it is called, and the Browser's services."""
