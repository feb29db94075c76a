from agentlab.figures.terms import terms as terms
