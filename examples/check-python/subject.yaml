id: Tank
module: demo.tank
fixed: {sources: src}
