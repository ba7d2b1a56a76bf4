<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.tcexplorer.Tcexplorer</id>
  <name>tcexplorer</name>
  <summary>See every order of a tensor contraction, and run the best</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      The order of a tensor contraction decides whether it fits in memory and how long it takes.
      tcexplorer draws every order as a state graph with its costs, and highlights the best.
    </p>
    <ul>
      <li>Predict the memory and the time of a run, and keep to a memory limit</li>
      <li>Run on scalar code, SIMD, OpenMP, MPI or a GPU, with live timing charts</li>
      <li>Export figures for a paper, and the order as numpy, torch or LaTeX</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.tcexplorer.Tcexplorer.desktop</launchable>
  <provides>
    <binary>tcexplorer</binary>
    <library>libtcx.so.0</library>
    <mediatype>text/x-tcn</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2026-12-27"/>
  </releases>
</component>
