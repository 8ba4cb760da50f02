<?xml version="1.0"?>
<!-- An arm with three axes and a gripper, whose second finger mimics the first. -->
<robot name="Arm">
  <material name="paint"><color rgba="0.93 0.5 0.11 1"/></material>
  <material name="steel"><color rgba="0.25 0.28 0.32 1"/></material>

  <link name="base">
    <visual>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.14" length="0.08"/></geometry>
      <material name="steel"/>
    </visual>
  </link>
  <link name="column">
    <inertial>
      <origin xyz="0 0 0.2"/>
      <mass value="6"/>
      <inertia ixx="0.09" iyy="0.09" izz="0.015" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.2"/>
      <geometry><cylinder radius="0.07" length="0.4"/></geometry>
      <material name="paint"/>
    </visual>
  </link>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.2 0 0" rpy="0 1.5707963267948966 0"/>
      <mass value="3"/>
      <inertia ixx="0.045" iyy="0.045" izz="0.003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.08" length="0.18"/></geometry>
      <material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0.2 0 0"/>
      <geometry><box size="0.4 0.08 0.09"/></geometry>
      <material name="paint"/>
    </visual>
  </link>
  <link name="forearm">
    <inertial>
      <origin xyz="0.15 0 0"/>
      <mass value="1.5"/>
      <inertia ixx="0.001" iyy="0.012" izz="0.012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.06" length="0.12"/></geometry>
      <material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0.15 0 0"/>
      <geometry><box size="0.3 0.06 0.06"/></geometry>
      <material name="paint"/>
    </visual>
    <visual>
      <origin xyz="0.31 0 0"/>
      <geometry><box size="0.03 0.13 0.05"/></geometry>
      <material name="steel"/>
    </visual>
  </link>
  <link name="left_finger">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="1e-5" iyy="3e-5" izz="3e-5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><box size="0.08 0.012 0.03"/></geometry>
      <material name="steel"/>
    </visual>
  </link>
  <link name="right_finger">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="1e-5" iyy="3e-5" izz="3e-5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><box size="0.08 0.012 0.03"/></geometry>
      <material name="steel"/>
    </visual>
  </link>

  <joint name="waist" type="continuous">
    <parent link="base"/>
    <child link="column"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 0 1"/>
    <dynamics damping="0.5" friction="0.2"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="column"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.4"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.3" upper="2" effort="60" velocity="3"/>
    <dynamics damping="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0.4 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-1" upper="2" effort="20" velocity="3"/>
    <dynamics damping="0.5"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="forearm"/>
    <child link="left_finger"/>
    <origin xyz="0.36 0.01 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" effort="20" velocity="0.2"/>
    <dynamics damping="5"/>
  </joint>
  <joint name="counter_grip" type="prismatic">
    <parent link="forearm"/>
    <child link="right_finger"/>
    <origin xyz="0.36 -0.01 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.045" upper="0" effort="20" velocity="0.2"/>
    <mimic joint="grip" multiplier="-1"/>
  </joint>
</robot>
