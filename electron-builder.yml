appId: dev.coppice.app
productName: Coppice
directories:
  output: release
  buildResources: assets
files:
  - dist/**
  - assets/icon.png
  - assets/agents/**
  - assets/templates/**
  - assets/tour/**
  - "!node_modules/{electron,node-linux-*,node-darwin-*,node-bin-darwin-*}/**"
  - "!**/node_modules/**/{docs,skills}/**"
  - "!**/node_modules/tree-sitter-bash/{src,prebuilds}/**"
# The host and its helpers are plain Node programs, and the sandbox mounts and runs some of these files.
asar: false
npmRebuild: false
icon: assets/icon.png
publish: null
electronFuses:
  # The host is the app's own binary, run as Node.
  runAsNode: true
  # Off, this would also drop NODE_EXTRA_CA_CERTS, which the host needs behind a company's proxy.
  enableNodeOptionsEnvironmentVariable: true
  enableNodeCliInspectArguments: false
  # With no certificate nothing else signs the changed binary, and Apple silicon would refuse it.
  resetAdHocDarwinSignature: true
linux:
  target: tar.gz
  category: Development
  # `coppice` is a script, which can still say what is wrong when Electron aborts as it starts.
  executableName: coppice-window
  extraFiles:
    - { from: assets/launchers/linux, to: coppice }
mac:
  target: dmg
  category: public.app-category.developer-tools
  extraResources:
    - { from: assets/launchers/macos, to: bin/coppice }
  extendInfo:
    # So that a folder can be dropped on the Dock's icon.
    CFBundleDocumentTypes:
      - { CFBundleTypeRole: Viewer, LSHandlerRank: None, LSItemContentTypes: [public.folder] }
