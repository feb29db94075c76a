from agentlab.scoring.rubric import Rubric as Rubric
