<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" expand-text="yes">
  <xsl:param name="size" required="yes"/>
  <xsl:variable name="sales">
    <xsl:for-each select="1 to $size">
      <sale region="r{. mod 23}" item="i{. * 7 mod 211}" cents="{. * 37 mod 1000}">note {. mod 97} of {.}</sale>
    </xsl:for-each>
  </xsl:variable>
  <xsl:key name="item" match="sale" use="@item"/>

  <xsl:template name="A">
    <report>
      <xsl:for-each-group select="$sales/sale" group-by="@region">
        <total>{current-grouping-key()} {sum(current-group()/@cents)}</total>
      </xsl:for-each-group>
    </report>
  </xsl:template>

  <xsl:template name="B">
    <xsl:variable name="copy">
      <xsl:apply-templates select="$sales/sale">
        <xsl:sort select="@cents" data-type="number"/>
      </xsl:apply-templates>
    </xsl:variable>
    <total>{string-length(serialize($copy))} {count(parse-xml-fragment(serialize($copy))//dear)}</total>
  </xsl:template>
  <xsl:template match="sale[@cents > 900]">
    <dear peers="{count(key('item', @item))}">{format-number(@cents div 100, '0.00')}</dear>
  </xsl:template>
  <xsl:template match="sale">
    <cheap>{replace(upper-case(.), '(\d+) OF (\d+)', '$2/$1')}</cheap>
  </xsl:template>
</xsl:stylesheet>
