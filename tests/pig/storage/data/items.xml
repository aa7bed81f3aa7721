<all><item id="1">one</item><other/>
<item>
  <item>inner</item>
</item><item id="3"/></all>
