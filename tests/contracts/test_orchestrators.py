from agentlab.testing.orchestrators import OrchestratorContract


class TestMain(OrchestratorContract):
    name = "main"


class TestAdk(OrchestratorContract):
    name = "adk"
