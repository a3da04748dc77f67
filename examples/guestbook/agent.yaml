# A scripted planner, builder and judge. In an empty folder:
#   harness run PATH/BRIEF.md --agent PATH/agent.yaml --yes
provider: command
command: ./agent.js
args: ['{promptFile}']
