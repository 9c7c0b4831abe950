<?xml version="1.0" encoding="UTF-8"?>
<gora-otd>
  <class name="org.example.GEdge" keyClass="java.lang.String" table="edges">
    <primarykey column="id"/>
    <field name="edgeId" column="id"/>
    <field name="edgeWeight" column="weight"/>
    <field name="vertexInId" column="source"/>
    <field name="vertexOutId" column="target"/>
    <field name="label" column="label"/>
  </class>
  <class name="org.example.GEdgeResult" keyClass="java.lang.String" table="paths">
    <primarykey column="id"/>
    <field name="edgeId" column="id"/>
    <field name="edgeWeight" column="weight"/>
    <field name="vertexInId" column="source"/>
    <field name="vertexOutId" column="target"/>
    <field name="label" column="label"/>
  </class>
</gora-otd>
