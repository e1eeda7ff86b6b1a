# An entry of the wrong type, behind parameters and conditions.
Parameters:
  ClusterName: {Type: String}
  Kind: {Type: String, Default: windows}
  Outside: {Type: String, NoEcho: true}
Conditions:
  IsWindows: !Equals [!Ref Kind, windows]
  IsLinux: !Not [!Condition IsWindows]
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties: {RoleName: !Sub "${ClusterName}-win", Path: /nodes/}
  Entry:
    Type: AWS::EKS::AccessEntry
    Properties: {ClusterName: !Ref ClusterName, PrincipalArn: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:role/nodes/${Role}", Type: EC2_LINUX}
  Group:
    Type: AWS::EKS::Nodegroup
    Properties: {ClusterName: !Ref ClusterName, NodeRole: !GetAtt Role.Arn, AmiType: !If [IsWindows, WINDOWS_CORE_2022_x86_64, AL2_x86_64]}
  Unused:
    Type: AWS::EKS::AccessEntry
    Condition: IsLinux
    Properties: {ClusterName: !Ref ClusterName, PrincipalArn: !Join ["", [arn:aws:iam::111122223333:role/, karpenter-node]]}
  Unknown:
    Type: AWS::EKS::AccessEntry
    Properties: {ClusterName: !Ref ClusterName, PrincipalArn: !Ref Outside}
