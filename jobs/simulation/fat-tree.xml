<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  256 nodes on two levels of switches, 16 under each leaf, with the full bandwidth between any two
  halves. A message crosses two links or four. Inside a node, each has the loopback to itself.
  The hosts' speed is not used. SimGrid's manual, under "Platform Examples", has other networks.
-->
<platform version="4.1">
  <zone id="site" routing="Full">
    <cluster id="cluster" prefix="node-" suffix="" radical="0-255" speed="1Gf"
             topology="FAT_TREE" topo_parameters="2;16,16;1,16;1,1"
             bw="100Gbps" lat="0.5us" sharing_policy="SPLITDUPLEX"
             loopback_bw="5GBps" loopback_lat="0.3us"/>
  </zone>
</platform>
