<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-tcn">
    <comment>Tensor contraction problem</comment>
    <sub-class-of type="text/plain"/>
    <icon name="org.tcexplorer.Tcexplorer"/>
    <glob pattern="*.tcn"/>
  </mime-type>
</mime-info>
