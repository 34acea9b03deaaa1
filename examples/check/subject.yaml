# The subject on which `joust check` tries a tool.
id: Check
class: demo.Tank
fixed: {sources: .}
