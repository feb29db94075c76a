from agentlab.cli.app import app

app(prog_name="agentlab")
