<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/tcexplorer/Tcexplorer">
    <file>compare-page.ui</file>
    <file>contender-bar.ui</file>
    <file>contender-chip.ui</file>
    <file>editor.ui</file>
    <file>find-bar.ui</file>
    <file>graph-pane.ui</file>
    <file>headline.ui</file>
    <file>move-list.ui</file>
    <file>mpi-settings.ui</file>
    <file>order-pane.ui</file>
    <file>problem-pane.ui</file>
    <file>run-pane.ui</file>
    <file>size-row.ui</file>
    <file>step-bar.ui</file>
    <file>tensor-row.ui</file>
    <file>view-bar.ui</file>
    <file>window.ui</file>
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file alias="icons/scalable/apps/org.tcexplorer.Tcexplorer.svg">desktop/org.tcexplorer.Tcexplorer.svg</file>
    <file>examples/cp.tcn</file>
    <file>examples/dmrg-step.tcn</file>
    <file>examples/four-index-transform.tcn</file>
    <file>examples/lattice.tcn</file>
    <file>examples/matrix-chain.tcn</file>
    <file>examples/matrix-product.tcn</file>
    <file>examples/mttkrp.tcn</file>
    <file>examples/tensor-train.tcn</file>
    <file>examples/tucker16.tcn</file>
    <file>examples/tucker3-16gb.tcn</file>
    <file>examples/tucker3-large.tcn</file>
    <file>examples/tucker3.tcn</file>
  </gresource>
</gresources>
