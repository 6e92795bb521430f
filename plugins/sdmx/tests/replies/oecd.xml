<m:Structure xmlns:m="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/message" xmlns:s="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/structure" xmlns:c="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/common">
<m:Structures>
<s:Dataflows>
  <s:Dataflow id="DSD_NAMAIN10@DF_TABLE1" agencyID="OECD.SDD.NAD" version="1.0"><c:Name xml:lang="fr">Autre</c:Name><c:Name xml:lang="en">Output</c:Name><s:Structure><Ref id="DSD" agencyID="OECD.SDD.NAD" version="1.0"/></s:Structure></s:Dataflow>
</s:Dataflows>
<s:Codelists>
  <s:Codelist id="CL_FREQ" agencyID="OECD.SDD.NAD" version="1.0">
    <s:Code id="A"><c:Name xml:lang="en">Annual</c:Name></s:Code>
  </s:Codelist>
  <s:Codelist id="CL_REF_AREA" agencyID="OECD.SDD.NAD" version="1.0">
    <s:Code id="NOR"><c:Name xml:lang="en">Norway</c:Name></s:Code>
    <s:Code id="EA20"><c:Name xml:lang="en">Euro area</c:Name></s:Code>
  </s:Codelist>
  <s:Codelist id="CL_UNIT_MEASURE" agencyID="OECD.SDD.NAD" version="1.0">
    <s:Code id="XDC"><c:Name xml:lang="en">National currency</c:Name></s:Code>
  </s:Codelist>
  <s:Codelist id="CL_OBS_STATUS" agencyID="OECD.SDD.NAD" version="1.0">
    <s:Code id="A"><c:Name xml:lang="en">Normal value</c:Name></s:Code>
    <s:Code id="P"><c:Name xml:lang="en">Provisional value</c:Name></s:Code>
  </s:Codelist>
</s:Codelists>
<s:DataStructures><s:DataStructure id="DSD" agencyID="OECD.SDD.NAD" version="1.0"><s:DataStructureComponents>
  <s:DimensionList>
    <s:Dimension id="FREQ" position="1"><s:LocalRepresentation><s:Enumeration><Ref id="CL_FREQ" agencyID="OECD.SDD.NAD" version="1.0"/></s:Enumeration></s:LocalRepresentation></s:Dimension>
    <s:Dimension id="REF_AREA" position="2"><s:LocalRepresentation><s:Enumeration><Ref id="CL_REF_AREA" agencyID="OECD.SDD.NAD" version="1.0"/></s:Enumeration></s:LocalRepresentation></s:Dimension>
    <s:Dimension id="UNIT_MEASURE" position="3"><s:LocalRepresentation><s:Enumeration><Ref id="CL_UNIT_MEASURE" agencyID="OECD.SDD.NAD" version="1.0"/></s:Enumeration></s:LocalRepresentation></s:Dimension>
  </s:DimensionList>
  <s:AttributeList>
    <s:Attribute id="OBS_STATUS"><s:LocalRepresentation><s:Enumeration><Ref id="CL_OBS_STATUS" agencyID="OECD.SDD.NAD" version="1.0"/></s:Enumeration></s:LocalRepresentation></s:Attribute>
  </s:AttributeList>
</s:DataStructureComponents></s:DataStructure></s:DataStructures>
</m:Structures>
</m:Structure>
