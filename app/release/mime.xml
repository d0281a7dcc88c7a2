<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-laglab">
    <comment>Laglab session</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.laglab"/>
  </mime-type>
</mime-info>
