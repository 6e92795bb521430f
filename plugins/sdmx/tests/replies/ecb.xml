<m:Structure xmlns:m="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/message" xmlns:s="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/structure" xmlns:c="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/common">
<m:Structures>
<s:Dataflows>
  <s:Dataflow id="EXR" agencyID="ECB" version="1.0"><c:Name xml:lang="fr">Autre</c:Name><c:Name xml:lang="en">Exchange Rates</c:Name><s:Structure><Ref id="DSD" agencyID="ECB" version="1.0"/></s:Structure></s:Dataflow>
</s:Dataflows>
<s:Codelists>
  <s:Codelist id="CL_FREQ" agencyID="ECB" version="1.0">
    <s:Code id="A"><c:Name xml:lang="en">Annual</c:Name></s:Code>
    <s:Code id="M"><c:Name xml:lang="en">Monthly</c:Name></s:Code>
  </s:Codelist>
  <s:Codelist id="CL_CURRENCY" agencyID="ECB" version="1.0">
    <s:Code id="USD"><c:Name xml:lang="en">US dollar</c:Name></s:Code>
    <s:Code id="JPY"><c:Name xml:lang="en">Japanese yen</c:Name></s:Code>
    <s:Code id="XTS"><c:Name xml:lang="en">Test money</c:Name></s:Code>
  </s:Codelist>
  <s:Codelist id="CL_UNIT" agencyID="ECB" version="1.0">
    <s:Code id="USD"><c:Name xml:lang="en">US dollar</c:Name></s:Code>
  </s:Codelist>
</s:Codelists>
<s:DataStructures><s:DataStructure id="DSD" agencyID="ECB" version="1.0"><s:DataStructureComponents>
  <s:DimensionList>
    <s:Dimension id="FREQ" position="1"><s:LocalRepresentation><s:Enumeration><Ref id="CL_FREQ" agencyID="ECB" version="1.0"/></s:Enumeration></s:LocalRepresentation></s:Dimension>
    <s:Dimension id="CURRENCY" position="2"><s:LocalRepresentation><s:Enumeration><Ref id="CL_CURRENCY" agencyID="ECB" version="1.0"/></s:Enumeration></s:LocalRepresentation></s:Dimension>
  </s:DimensionList>
  <s:AttributeList>
    <s:Attribute id="UNIT"><s:LocalRepresentation><s:Enumeration><Ref id="CL_UNIT" agencyID="ECB" version="1.0"/></s:Enumeration></s:LocalRepresentation></s:Attribute>
  </s:AttributeList>
</s:DataStructureComponents></s:DataStructure></s:DataStructures>
<s:Constraints><s:ContentConstraint><s:CubeRegion include="true"><c:KeyValue id="CURRENCY"><c:Value>USD</c:Value><c:Value>JPY</c:Value></c:KeyValue></s:CubeRegion></s:ContentConstraint></s:Constraints>
</m:Structures>
</m:Structure>
