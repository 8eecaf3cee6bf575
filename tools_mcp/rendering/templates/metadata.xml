{% macro schema(name, uri, prefix, properties) %}
<rdf:li rdf:parseType="Resource">
  <pdfaSchema:schema>{{ name }}</pdfaSchema:schema>
  <pdfaSchema:namespaceURI>{{ uri }}</pdfaSchema:namespaceURI>
  <pdfaSchema:prefix>{{ prefix }}</pdfaSchema:prefix>
  <pdfaSchema:property><rdf:Seq>
    {% for property, type, category, description in properties %}
    <rdf:li rdf:parseType="Resource">
      <pdfaProperty:name>{{ property }}</pdfaProperty:name>
      <pdfaProperty:valueType>{{ type }}</pdfaProperty:valueType>
      <pdfaProperty:category>{{ category }}</pdfaProperty:category>
      <pdfaProperty:description>{{ description }}</pdfaProperty:description>
    </rdf:li>
    {% endfor %}
  </rdf:Seq></pdfaSchema:property>
</rdf:li>
{% endmacro %}
{% set fx, ua = "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#", "http://www.aiim.org/pdfua/ns/id/" %}
<?xpacket begin="{{ '\ufeff' }}" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:pdf="http://ns.adobe.com/pdf/1.3/">
  <pdfaid:part>3</pdfaid:part>
  <pdfaid:conformance>{{ "A" if tagged else "B" }}</pdfaid:conformance>
  <dc:title><rdf:Alt><rdf:li xml:lang="x-default">{{ metadata.title }}</rdf:li></rdf:Alt></dc:title>
  <dc:creator><rdf:Seq><rdf:li>{{ metadata.authors | join(", ") }}</rdf:li></rdf:Seq></dc:creator>
  <pdf:Producer>{{ producer }}</pdf:Producer>
</rdf:Description>
{% if tagged %}
<rdf:Description rdf:about="" xmlns:pdfuaid="{{ ua }}"><pdfuaid:part>1</pdfuaid:part></rdf:Description>
{% endif %}
{% if factur_x %}
<rdf:Description rdf:about="" xmlns:fx="{{ fx }}">
  <fx:DocumentType>INVOICE</fx:DocumentType>
  <fx:DocumentFileName>{{ factur_x }}</fx:DocumentFileName>
  <fx:Version>1.0</fx:Version>
  <fx:ConformanceLevel>EN 16931</fx:ConformanceLevel>
</rdf:Description>
{% endif %}
{% if tagged or factur_x %}
{# PDF/A wants every schema that it does not know itself to be described in the file. #}
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
    xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag>
{% if factur_x %}
{{ schema("Factur-X PDFA Extension Schema", fx, "fx", [
  ("DocumentFileName", "Text", "external", "The name of the embedded XML document"),
  ("DocumentType", "Text", "external", "The type of the hybrid document in capital letters, e.g. INVOICE or ORDER"),
  ("Version", "Text", "external", "The actual version of the standard applying to the embedded XML document"),
  ("ConformanceLevel", "Text", "external", "The conformance level of the embedded XML document"),
]) }}
{% endif %}
{% if tagged %}
{{ schema("PDF/UA identification schema", ua, "pdfuaid", [("part", "Integer", "internal", "The part of ISO 14289")]) }}
{% endif %}
</rdf:Bag></pdfaExtension:schemas>
</rdf:Description>
{% endif %}
</rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
