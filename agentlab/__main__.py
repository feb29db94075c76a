from agentlab.cli.app import run

run()
